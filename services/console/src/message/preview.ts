import type { Mail } from "@waybill/core";
import { megabyte } from "@waybill/http";
import xss from "xss";

/** The browser's half of the defence: no script, no form, no origin, and nothing loaded from anywhere. */
export const previewPolicy =
  "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; " +
  "frame-ancestors 'self'";

/** Mail clients clip at a tenth of this. The filter runs in the process that sends, so its work is bounded. */
export const longestPreview = megabyte;
/** One image may be named any number of times. */
const mostImageBytes = 32 * megabyte;

const tags = `a abbr address article aside b big blockquote body br button caption center cite code col colgroup dd del
  div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr html i img ins li main mark nav ol p pre q s
  section small span strike strong style sub sup table tbody td tfoot th thead tr tt u ul wbr`.split(/\s+/);
const attributes = `align alt bgcolor border cellpadding cellspacing class color colspan dir face height id lang role
  rowspan size start style valign width`.split(/\s+/);
const allowList = Object.fromEntries(tags.map((tag) => [tag, attributes]));

/** The value is HTML already, so its `&` stays. */
const quotable = (value: string): string => value.replace(/["<>]/g, (character) => `&#${character.charCodeAt(0)};`);

const preamble = `<!doctype html><meta charset="utf-8"><style>a{color:#0645ad;text-decoration:underline}</style>`;

/**
 * The mail's HTML with its inline images, and without what a content security policy does not stop: links, which
 * navigate and which browsers connect to ahead of a click, refreshes, and hints to preconnect.
 */
export function previewOf({ html = "", attachments }: Mail): string {
  const images = new Map(attachments.filter((part) => part.content_id).map((part) => [`cid:${part.content_id}`, part]));
  let imageBytes = 0;

  function sourceOf(url: string): string | undefined {
    if (url.startsWith("data:image/")) return url;
    const image = images.get(url.replace(/^cid:/i, "cid:").replaceAll("%40", "@"));
    imageBytes += image?.content.length ?? 0;
    return image && imageBytes <= mostImageBytes ? `data:${image.content_type};base64,${image.content}` : undefined;
  }

  const attribute = (name: string, value: string): string => `${name}="${quotable(value)}"`;
  const filtered = xss(html.slice(0, longestPreview), {
    allowList,
    stripIgnoreTag: true,
    stripIgnoreTagBody: ["script", "title"],
    // Style sheets need their `>`.
    escapeHtml: (text) => text.replaceAll("<", "&lt;"),
    safeAttrValue: (_tag, _name, value) => quotable(value),
    onIgnoreTagAttr(tag, name, value) {
      if (tag === "a" && name === "href") return attribute("title", value);
      const source = tag === "img" && name === "src" && sourceOf(value);
      return source ? attribute("src", source) : undefined;
    },
  });
  return preamble + filtered;
}
