import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import type { Live } from "../shared/live.tsx";
import type { Change } from "./change.ts";
import { ChangeDialog } from "./change-dialog.tsx";

const Begin = createContext<(change: Change) => void>(() => {});

/** Holds the changes that are under way above the pages, so that neither leaving a page nor an outage ends one. */
export function ChangeHost({
  status,
  children,
}: {
  status: Live<GetStatusResponse | undefined>;
  children: ComponentChildren;
}): VNode {
  const [running, setRunning] = useState<{ id: number; change: Change }[]>([]);
  const lastId = useRef(0);
  return (
    <Begin.Provider value={(change) => setRunning((all) => [...all, { id: ++lastId.current, change }])}>
      {running.map(({ id, change }) => (
        <ChangeDialog
          key={id}
          change={change}
          status={status}
          onEnd={() => setRunning((all) => all.filter((each) => each.id !== id))}
        />
      ))}
      {children}
    </Begin.Provider>
  );
}

/** A `brief` one shows only the verb, where the thing that it acts on is beside it. */
export function ChangeButton({ change, brief = false }: { change: Change; brief?: boolean }): VNode {
  const begin = useContext(Begin);
  return (
    <button
      class={brief ? "plain" : undefined}
      type="button"
      aria-label={brief ? change.title : undefined}
      onClick={(event) => event.detail < 2 && begin(change)}
    >
      {brief ? change.verb : change.title}
    </button>
  );
}
