/**
 * 64 bits that guard against accidents, not against an attacker. Each step is one to one, so inputs that
 * differ in one word always differ here. Encoding a state for SHA-256 would cost several times as much.
 */
export class Hash {
  #low = 0x243f6a88;
  #high = 0x13198a2e;
  readonly #scratch = new DataView(new ArrayBuffer(8));

  word(word: number): void {
    this.#low = mixLow(this.#low, word);
    this.#high = mixHigh(this.#high, word);
  }

  long(value: bigint): void {
    this.#scratch.setBigUint64(0, value);
    this.word(this.#scratch.getInt32(0));
    this.word(this.#scratch.getInt32(4));
  }

  text(text: string): void {
    const { length } = text;
    let low = mixLow(this.#low, length);
    let high = mixHigh(this.#high, length);
    for (let at = 0; at < length; at += 2) {
      const word = text.charCodeAt(at) | (at + 1 < length ? text.charCodeAt(at + 1) << 16 : 0);
      low = mixLow(low, word);
      high = mixHigh(high, word);
    }
    this.#low = low;
    this.#high = high;
  }

  bytes(bytes: Uint8Array): void {
    this.word(bytes.length);
    const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = 0;
    for (; at + 4 <= bytes.length; at += 4) this.word(words.getInt32(at));
    for (; at < bytes.length; at++) this.word(words.getUint8(at));
  }

  hex(): string {
    return [this.#high, this.#low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
  }
}

function mixLow(state: number, word: number): number {
  const mixed = Math.imul(state ^ word, 0x85ebca6b);
  return (mixed << 13) | (mixed >>> 19);
}

function mixHigh(state: number, word: number): number {
  const mixed = Math.imul((state + word) | 0, 0xc2b2ae35);
  return mixed ^ (mixed >>> 15);
}
