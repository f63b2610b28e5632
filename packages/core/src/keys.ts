export const roles = ["app", "support", "admin"] as const;
export type Role = (typeof roles)[number];

export interface Key {
  name: string;
  role: Role;
  secrets: string[];
  /** The From domains it may send as, lower-case and punycoded; absent means all. */
  senders?: string[];
}
