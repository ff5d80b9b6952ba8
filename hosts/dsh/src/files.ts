/** Bounded reads. A path from a transcript may name a pipe or a device, which must not block. */

import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";

export function readPart(path: string, part: "head" | "tail", limit: number): Buffer {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error("not a regular file");
    const bytes = Buffer.alloc(Math.min(stats.size, limit));
    const start = part === "head" ? 0 : stats.size - bytes.length;
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}
