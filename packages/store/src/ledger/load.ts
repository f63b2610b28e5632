import type { MessageState } from "@waybill/core";
import { type Db, prepared } from "../database/index.ts";

const selectStates = prepared<{ states: MessageState[] | null }>(`
  select json_agg(state) as states from (
    select m.id, m.app, m.status, m.status_reason, m.provider, m.provider_message_id, m.possible_duplicate,
      m.priority, m.on_uncertain, m.size_bytes, m.attachment_count, m.retried_after,
      m.created_at, m.send_at, m.expires_at, m.sent_at, m.finished_at, m.doubted_at, m.erased_at,
      array(
        select r from (select address, status, status_reason from message_recipients where message_id = m.id) r
      ) as recipients,
      array(select a from send_attempts a where message_id = m.id order by number) as attempts,
      array(
        select e from (
          select attempt, type, recipient, bounce_class, unsent from delivery_events
          where message_id = m.id and type in ('delivered', 'deferred', 'bounced', 'complained', 'rejected')
        ) e
      ) as events,
      (select o from (select stage, line, passes, due_at from outbox where message_id = m.id) o) as work
    from outbound_messages m
    where m.id = any($1::uuid[])
  ) state`);

/** Reads without locking. Unknown ids are left out. */
export async function loadStates(db: Db, ids: string[]): Promise<MessageState[]> {
  if (ids.length === 0) return [];
  const [row] = await selectStates(db, ids);
  return row?.states ?? [];
}
