import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Failure, FailureNotice } from "./shared/failure.tsx";
import { onSubmit } from "./shared/form.tsx";

export function SignIn({ problem, onToken }: { problem: string; onToken(token: string): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={onSubmit(({ token = "" }) => onToken(token))}>
        <Brand />
        <label class="field">
          <span>Token</span>
          <input
            ref={input}
            name="token"
            type="password"
            autocomplete="off"
            required
            pattern="\s*[!-~]+\s*"
            title="One token, with no spaces"
          />
        </label>
        <p class="quiet">
          Paste one from <code>admin.token</code> or <code>quorate token create</code>. It is kept for this tab only.
        </p>
        {problem && (
          <p class="notice bad" role="alert">
            {problem}
          </p>
        )}
        <button class="primary" type="submit">
          Sign in
        </button>
      </form>
    </main>
  );
}

/** A saved token is being tried. */
export function Resuming({ failure, onSignOut }: { failure: Failure | undefined; onSignOut(): void }): VNode {
  return (
    <main class="sign-in">
      <div class="panel">
        <Brand />
        {failure ? (
          <FailureNotice title="The authority is unreachable, or cannot check your token." failure={failure} />
        ) : (
          <p role="status">Connecting…</p>
        )}
        <p class="quiet">You are still signed in, and this page keeps trying.</p>
        <button type="button" onClick={onSignOut}>
          Sign out
        </button>
      </div>
    </main>
  );
}

function Brand(): VNode {
  return (
    <h1 class="brand">
      <img src="favicon.svg" alt="" /> Quorate
    </h1>
  );
}
