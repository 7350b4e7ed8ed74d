import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Session, SessionContext, savedToken, signIn, signOut } from "./session.ts";
import { describeFailure } from "./shared/failure.tsx";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

function App(): VNode | null {
  const [session, setSession] = useState<Session>();
  const [problem, setProblem] = useState("");
  const [resuming, setResuming] = useState(savedToken() !== null);

  function leave(reason = ""): void {
    signOut();
    setProblem(reason);
    setSession(undefined);
  }

  async function enter(token: string): Promise<void> {
    try {
      setSession(await signIn(token, () => leave("The token is not valid. It may have expired or been revoked.")));
    } catch (error) {
      if (!describeFailure(error).denied) setProblem(describeFailure(error).message);
    }
    setResuming(false);
  }

  useEffect(() => {
    const token = savedToken();
    if (token !== null) void enter(token);
  }, []);

  if (resuming) return null;
  if (!session) return <SignIn problem={problem} onToken={enter} />;
  return (
    <SessionContext.Provider value={session}>
      <Shell onSignOut={() => leave()} />
    </SessionContext.Provider>
  );
}

render(<App />, document.getElementById("app") as HTMLElement);
