import { type Line, largeBytes } from "@waybill/core";

const mostPerLine = 500;

/** Bounds the mail that one process holds in memory. Large mail has its own share, so it never crowds out small. */
export class Allowance {
  readonly #small = { limitBytes: 64 * largeBytes, usedBytes: 0 };
  readonly #large = { limitBytes: 20 * largeBytes, usedBytes: 0 };

  /** How many messages to read from each line, given the room that providers have for them. */
  ration(lines: { text: string; line: Line; room: number }[]): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { text, line, room } of lines) {
      const { limitBytes, usedBytes } = this.#shareOf(line.maxBytes);
      const fitting = usedBytes < limitBytes ? Math.max(1, Math.floor((limitBytes - usedBytes) / line.maxBytes)) : 0;
      const count = Math.min(room, fitting, mostPerLine);
      if (count > 0) counts.set(text, count);
    }
    return counts;
  }

  /** Returns the function that gives the bytes back. */
  take(bytes: number, letters: number): () => void {
    const share = this.#shareOf(bytes / letters);
    share.usedBytes += bytes;
    return () => {
      share.usedBytes -= bytes;
    };
  }

  #shareOf(messageBytes: number): { limitBytes: number; usedBytes: number } {
    return messageBytes > largeBytes ? this.#large : this.#small;
  }
}
