import { type Figure, milliseconds } from "./figures.ts";
import { adminKey } from "./mail.ts";
import { median } from "./measure.ts";

/** A page, and a text without which it is not the page that was asked for. */
export interface Visit {
  path: string;
  holds: string;
}

/** Someone with the admin key, signed in to the console. */
export interface Operator {
  /** Makes each visit in turn, and answers the median time. */
  time(title: string, visits: Visit[]): Promise<Figure>;
  post(path: string, body?: object): Promise<{ id: string }>;
}

const cookiesOf = ({ headers }: Response): string =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

export async function signIn(apiUrl: string): Promise<Operator> {
  const form = await fetch(`${apiUrl}/console/sign-in`);
  const token = /name="token" value="([^"]+)"/.exec(await form.text())?.[1] ?? "";
  const session = await fetch(`${apiUrl}/console/sign-in`, {
    method: "POST",
    headers: { cookie: cookiesOf(form) },
    body: new URLSearchParams({ token, key: adminKey }),
    redirect: "manual",
  });
  if (session.status !== 303) throw new Error(`Signing in answered ${session.status}`);
  const headers = { cookie: cookiesOf(session), authorization: `Bearer ${adminKey}` };

  async function call(path: string, init: RequestInit = {}): Promise<string> {
    const answer = await fetch(apiUrl + path, { ...init, headers, redirect: "manual" });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${path} answered ${answer.status}: ${text.slice(0, 500)}`);
    return text;
  }

  return {
    async time(title, visits) {
      const times: number[] = [];
      for (const { path, holds } of visits) {
        const startedAt = performance.now();
        const text = await call(path);
        times.push(performance.now() - startedAt);
        if (!text.includes(holds)) throw new Error(`${path} does not show "${holds}"`);
      }
      const notes = times.length > 1 ? `slowest of ${times.length}: ${milliseconds(Math.max(...times))}` : "";
      return { path: title, result: milliseconds(median(times)), notes };
    },
    post: async (path, body = {}) => JSON.parse(await call(path, { method: "POST", body: JSON.stringify(body) })),
  };
}
