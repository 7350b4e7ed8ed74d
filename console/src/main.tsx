import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { forgetToken, type Session, SessionContext, savedToken, signIn } from "./session.ts";
import { describeFailure, type Failure } from "./shared/failure.tsx";
import { Shell } from "./shell.tsx";
import { Resuming, SignIn } from "./sign-in.tsx";

type Access =
  | { readonly kind: "out"; readonly problem: string }
  | { readonly kind: "resuming"; readonly token: string; readonly failure?: Failure }
  | { readonly kind: "in"; readonly session: Session };

const retryMs = 1000;

function App(): VNode {
  const [access, setAccess] = useState<Access>(() => {
    const token = savedToken();
    return token === null ? { kind: "out", problem: "" } : { kind: "resuming", token };
  });

  function leave(problem = ""): void {
    forgetToken();
    setAccess({ kind: "out", problem });
  }

  /** Leaves what is shown alone if the operator has moved on meanwhile. */
  async function enter(token: string): Promise<void> {
    let next: Access;
    try {
      next = {
        kind: "in",
        session: await signIn(token, () => leave("The token is not valid. It may have expired or been revoked.")),
      };
    } catch (error) {
      const failure = describeFailure(error);
      if (failure.denied) return;
      next = access.kind === "resuming" ? { ...access, failure } : { kind: "out", problem: failure.message };
    }
    setAccess((now) => (now.kind === access.kind ? next : now));
  }

  useEffect(() => {
    if (access.kind !== "resuming") return;
    const timer = setTimeout(enter, access.failure ? retryMs : 0, access.token);
    return () => clearTimeout(timer);
  }, [access]);

  if (access.kind === "out") return <SignIn problem={access.problem} onToken={enter} />;
  if (access.kind === "resuming") return <Resuming failure={access.failure} onSignOut={() => leave()} />;
  return (
    <SessionContext.Provider value={access.session}>
      <Shell onSignOut={() => leave()} />
    </SessionContext.Provider>
  );
}

render(<App />, document.getElementById("app") as HTMLElement);
