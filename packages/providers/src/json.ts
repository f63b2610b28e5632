/** Readers for JSON whose shape a provider may change at any time. None of them throws. */

export type Fields = Partial<Record<string, unknown>>;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const asObject = (value: unknown): Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};

export const parseObject = (text: string): Fields => asObject(parseJson(text));

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asObjects = (value: unknown): Fields[] => asList(value).map(asObject);

/** Empty text counts as none. */
export const asText = (value: unknown): string | null => (typeof value === "string" && value !== "" ? value : null);
