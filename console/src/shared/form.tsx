import type { VNode } from "preact";
import { useId } from "preact/hooks";

/** Text by field name, trimmed unless the field is `verbatim`. A box that is not ticked is absent. */
export type Values = Partial<Record<string, string>>;

export interface Field {
  readonly name: string;
  readonly label: string;
  readonly type?: "text" | "number" | "checkbox" | "datetime-local" | "lines";
  /** Makes it a menu: values and their labels. */
  readonly options?: readonly (readonly [string, string])[];
  readonly initial?: string;
  readonly hint?: string;
  /** Spaces at its ends count, as in a key. */
  readonly verbatim?: boolean;
  readonly placeholder?: string;
  readonly required?: boolean;
  readonly pattern?: string;
  readonly min?: number;
  readonly max?: number;
  readonly step?: number | "any";
}

export function onSubmit(handle: (values: Values) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const textOf = (name: string, value: string): string =>
      form.querySelector(`[name="${name}"][data-verbatim]`) ? value : value.trim();
    handle(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, textOf(name, String(value))])));
  };
}

export function Input({ field }: { field: Field }): VNode {
  const { label, hint, options, initial = "", type = "text", verbatim, ...attributes } = field;
  const id = useId();
  if (type === "checkbox") {
    return (
      <label class="check">
        <input type="checkbox" name={field.name} defaultChecked={initial !== ""} /> {label}
      </label>
    );
  }
  const common = { id, "data-verbatim": verbatim, "aria-describedby": hint ? `${id}-hint` : undefined };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...common} name={field.name}>
          {options.map(([value, text]) => (
            <option key={value} value={value} selected={value === initial}>
              {text}
            </option>
          ))}
        </select>
      ) : type === "lines" ? (
        <textarea
          {...common}
          name={field.name}
          required={field.required}
          rows={12}
          defaultValue={initial}
          spellcheck={false}
        />
      ) : (
        <input
          {...common}
          {...attributes}
          type={type as "text"}
          defaultValue={initial}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
        />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** A value as its field would show it. */
export function shown({ options, type }: Field, text = ""): string {
  if (type === "checkbox") return text ? "yes" : "no";
  return options?.find(([value]) => value === text)?.[1] ?? (text || "none");
}

/** The fields whose values differ from those with which the form opened. */
export function editedOf<Each extends Field>(fields: readonly Each[], values: Values): Each[] {
  return fields.filter(({ name, initial = "" }) => (values[name] ?? "") !== initial);
}
