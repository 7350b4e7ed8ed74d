/** A queue in which actors take turns, so that one with many items delays another by only one. */
export class FairQueue<T extends { readonly actor: string }> {
  /** In the order of their turns. None is empty. */
  readonly #lines = new Map<string, Set<T>>();

  get empty(): boolean {
    return this.#lines.size === 0;
  }

  add(item: T): void {
    const line = this.#lines.get(item.actor) ?? new Set();
    this.#lines.set(item.actor, line.add(item));
  }

  delete(item: T): void {
    const line = this.#lines.get(item.actor);
    if (line?.delete(item) && line.size === 0) this.#lines.delete(item.actor);
  }

  take(): T | undefined {
    const [line] = this.#lines.values();
    const [item] = line ?? [];
    if (!line || !item) return undefined;
    line.delete(item);
    this.#lines.delete(item.actor);
    if (line.size > 0) this.#lines.set(item.actor, line);
    return item;
  }
}
