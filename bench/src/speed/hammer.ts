import { Pool } from "undici";

export const connections = 64;

export interface Shot {
  path: string;
  headers: Record<string, string>;
  body: string | Buffer;
}

/** Posts as fast as the answers come, doing as little as it can, since it shares the cores with what it measures. */
export class Hammer {
  readonly #pool: Pool;
  readonly #origin: string;

  constructor(origin: string) {
    this.#origin = origin;
    this.#pool = new Pool(origin, { connections });
  }

  /** Answers how many milliseconds the request took. Anything but a 2xx is an error. */
  post(shot: Shot): Promise<number> {
    const startedAt = performance.now();
    return new Promise((resolve, reject) => {
      let status = 0;
      let refusal = "";
      this.#pool.dispatch(
        { method: "POST", ...shot },
        {
          onRequestStart() {},
          onResponseStart(_controller, code) {
            status = code;
          },
          onResponseData(_controller, chunk) {
            if (status >= 300) refusal += chunk;
          },
          onResponseEnd: () => {
            if (status < 300) resolve(performance.now() - startedAt);
            else reject(new Error(`${this.#origin}${shot.path} answered ${status}: ${refusal}`));
          },
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  }

  /** Posts them all, and answers each one's milliseconds. */
  async fire(shots: Shot[], atOnce: number = connections): Promise<number[]> {
    const latencies: number[] = [];
    const remaining = shots.values();
    await Promise.all(
      Array.from({ length: atOnce }, async () => {
        for (const shot of remaining) latencies.push(await this.post(shot));
      }),
    );
    return latencies;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
