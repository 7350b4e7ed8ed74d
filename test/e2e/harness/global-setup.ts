import { bundlePath } from "./bundle.ts";

/** Builds once for all test files. */
export default function setup(): void {
  bundlePath();
}
