// What an app gets without Waybill. Run as a process: baseline-server.ts KIND PORT URL
import { SESv2Client, SendEmailCommand } from "@aws-sdk/client-sesv2";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import pg from "pg";
import { ServerClient } from "postmark";
import { Resend } from "resend";
import type { SampleMail } from "./mail.ts";

type Handler = (mail: SampleMail) => Promise<unknown>;

const kinds = {
  async insert(url: string): Promise<Handler> {
    const pool = new pg.Pool({ connectionString: url });
    await pool.query("create table if not exists bare (id bigint generated always as identity primary key, mail text)");
    return async (mail) => (await pool.query("insert into bare (mail) values ($1) returning id", [mail])).rows[0].id;
  },

  ses(endpoint: string): Handler {
    const credentials = { accessKeyId: "AKIDWAYBILLBENCH", secretAccessKey: "none" };
    const client = new SESv2Client({ endpoint, region: "eu-west-1", credentials });
    return async ({ from, to, subject, html, text }) => {
      const Simple = { Subject: { Data: subject }, Body: { Html: { Data: html }, Text: { Data: text } } };
      const request = { FromEmailAddress: from, Destination: { ToAddresses: [to] }, Content: { Simple } };
      return (await client.send(new SendEmailCommand(request))).MessageId;
    };
  },

  postmark(url: string): Handler {
    const client = new ServerClient("none", { useHttps: false, requestHost: new URL(url).host });
    return async ({ from, to, subject, html, text }) =>
      (await client.sendEmail({ From: from, To: to, Subject: subject, HtmlBody: html, TextBody: text })).MessageID;
  },

  resend(baseUrl: string): Handler {
    const client = new Resend("re_none", { baseUrl });
    return async ({ from, to, subject, html, text }) => {
      const { data, error } = await client.emails.send({ from, to, subject, html, text });
      if (error) throw new Error(error.message);
      return data.id;
    };
  },
};

export type BaselineKind = keyof typeof kinds;

const [kind, port, url] = process.argv.slice(2) as [BaselineKind, string, string];
const handle = await kinds[kind](url);
const app = new Hono()
  .get("/readyz", (c) => c.text("ready"))
  .post("/send", async (c) => c.json({ id: await handle(await c.req.json()) }, 202));
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) });
