import type { VNode } from "preact";

/** Trimmed text by field name. A box that is not ticked is absent. */
export type Values = Partial<Record<string, string>>;

export interface Field {
  readonly name: string;
  readonly label: string;
  readonly type?: "text" | "number" | "checkbox" | "datetime-local";
  /** Makes it a menu: values and their labels. */
  readonly options?: readonly (readonly [string, string])[];
  readonly initial?: string;
  readonly hint?: string;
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
    const entries = [...new FormData(event.currentTarget as HTMLFormElement)];
    handle(Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim()])));
  };
}

export function Input({ field }: { field: Field }): VNode {
  const { label, hint, options, initial = "", type = "text", ...attributes } = field;
  if (type === "checkbox") {
    return (
      <label class="check">
        <input type="checkbox" name={field.name} defaultChecked={initial !== ""} /> {label}
      </label>
    );
  }
  const id = `field-${field.name}`;
  const common = { id, "aria-describedby": hint ? `${id}-hint` : undefined };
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
