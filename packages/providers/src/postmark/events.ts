import type { ProviderEvent } from "@waybill/core";
import { asObject, asText, type Fields, parseObject } from "../json.ts";
import {
  about,
  derivedEventId,
  entryFor,
  type Reading,
  readDetail,
  readings,
  readRecipient,
  readTime,
} from "../readings.ts";
import { readTags } from "../tags.ts";

/** The id in the samples that Postmark's dashboard posts, which name made-up addresses. */
const sampleMessageId = "00000000-0000-0000-0000-000000000000";

/** By `Type`, since Postmark's own samples disagree on `TypeCode`. Auto-replies and the like stay unknown. */
const bounces: Record<string, Reading> = {
  HardBounce: readings.hardBounce,
  BadEmailAddress: readings.hardBounce,
  SoftBounce: readings.softBounce,
  DnsError: readings.softBounce,
  Unknown: readings.softBounce,
  Transient: readings.deferred,
  Blocked: readings.blocked,
  DMARCPolicy: readings.blocked,
  SpamNotification: readings.blocked,
  VirusNotification: readings.blocked,
  SpamComplaint: readings.complained,
  Unsubscribe: readings.unsubscribed,
  ManuallyDeactivated: readings.listed,
  Unconfirmed: readings.rejected,
  SMTPApiError: readings.rejected,
  TemplateRenderingFailed: readings.rejected,
};

const records: Record<string, Reading> = {
  Delivery: readings.delivered,
  SpamComplaint: readings.complained,
  Open: readings.opened,
  Click: readings.clicked,
};

/** A bounce or complaint also fires a SubscriptionChange, which must not count as a second one. */
const echo: Reading = { ...readings.unknown, suppress: true };
const suppressions: Record<string, Reading> = {
  ManualSuppression: readings.unsubscribed,
  HardBounce: echo,
  SpamComplaint: echo,
};

function readingOf(record: Fields): Reading | undefined {
  if (record.RecordType === "Bounce") return entryFor(bounces, record.Type);
  if (record.RecordType !== "SubscriptionChange") return entryFor(records, record.RecordType);
  return record.SuppressSending === true ? entryFor(suppressions, record.SuppressionReason) : undefined;
}

/** Inbound mail, which has no RecordType, and the dashboard's samples give no event. */
export function readPostmarkEvents(payload: string): ProviderEvent[] {
  const record = parseObject(payload);
  const { RecordType, MessageID, Type } = record;
  if (!asText(RecordType) || MessageID === sampleMessageId) return [];

  const recipient = readRecipient(record.Email ?? record.Recipient);
  const time = record.DeliveredAt ?? record.BouncedAt ?? record.ChangedAt ?? record.ReceivedAt;
  const particulars = [Type, record.OriginalLink, record.MessageStream, record.SuppressSending];
  const reading = readingOf(record);
  // The Details of an auto-reply or a new kind of record may be mail text.
  const detail = reading ? readDetail(record.Details) : null;
  return [
    {
      ...about(recipient, reading ?? readings.unknown),
      ...readTags(asObject(record.Metadata)),
      // Only bounces have an ID, and it is too large for JSON.parse to keep.
      providerEventId: derivedEventId(RecordType, MessageID, recipient, time, ...particulars),
      detail: detail ?? readDetail(Type ?? record.SuppressionReason) ?? (reading ? null : readDetail(RecordType)),
      occurredAt: readTime(time),
      providerMessageId: asText(MessageID),
    },
  ];
}
