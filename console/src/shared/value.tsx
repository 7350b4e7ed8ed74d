import type { VNode } from "preact";
import { count } from "./text.tsx";

const briefCharacters = 60;
/** What shows as nothing, reorders the text around it, or stands for bytes that are not UTF-8. */
const illegible = /(?![\t\n\r])[\p{Cc}\p{Bidi_Control}\ufeff\ufffd]/u;

/** A user's bytes, as text if they are legible UTF-8 and otherwise in hex. A long value opens on request. */
export function Value({ bytes }: { bytes: Uint8Array }): VNode | null {
  if (bytes.length === 0) return null;
  const text = textOf(bytes);
  if (text.length <= briefCharacters) return <bdi>{text}</bdi>;
  return (
    <details>
      <summary>
        <bdi>{text.slice(0, briefCharacters)}</bdi>… ({count(bytes.length, "byte")})
      </summary>
      <bdi>{text}</bdi>
    </details>
  );
}

function textOf(bytes: Uint8Array): string {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return illegible.test(text) ? `0x${hexOf(bytes)}` : text;
}

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
