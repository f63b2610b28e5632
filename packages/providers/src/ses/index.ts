import { megabyte, structuralHeaders } from "../capabilities.ts";
import { parseObject } from "../json.ts";
import { acceptedAs, failureOf, succeeded } from "../outcomes.ts";
import type { ProviderType } from "../provider-type.ts";
import { createSesClient } from "./client.ts";
import { readSesError } from "./errors.ts";
import { inspectSes, probeSes } from "./inspect.ts";
import { receiveFromSns } from "./receive.ts";
import { toSesRequest } from "./send.ts";
import { sesSchema } from "./settings.ts";

const refusedExtensions =
  `ade adp app asp bas bat cer chm cmd com cpl crt csh der exe fxp gadget hlp hta inf ins isp its
  js jse ksh lib lnk mad maf mag mam maq mar mas mat mau mav maw mda mdb mde mdt mdw mdz msc msh msh1 msh2 mshxml
  msh1xml msh2xml msi msp mst ops pcd pif plg prf prg reg scf scr sct shb shs sys ps1 ps1xml ps2 ps2xml psc1 psc2 tmp
  url vb vbe vbs vps vsmacros vss vst vsw vxd ws wsc wsf wsh xnk`.split(/\s+/);

export const ses: ProviderType<typeof sesSchema> = {
  title: "Amazon SES",
  schema: sesSchema,
  traits: { rateUnit: "recipients" },
  capabilities: {
    maxBytes: 40 * megabyte,
    maxHeaderLineLength: 998,
    needsHeaderValues: true,
    reservedHeaders: [...structuralHeaders, "content-disposition", "date", "message-id", "x-ses-*"],
    refusedExtensions,
  },
  secrets: (config) => [config.access_key_id, config.secret_access_key],
  create(config, context) {
    const client = createSesClient(config, context.transport);
    return {
      async send(letter, { signal }) {
        const request = await toSesRequest(letter, config.configuration_set);
        const exchange = await client.call((sdk) => new sdk.SendEmailCommand(request), signal);
        if (succeeded(exchange)) return acceptedAs(parseObject(exchange.body).MessageId);
        return failureOf(exchange, readSesError);
      },
      probe: (signal) => probeSes(client, signal),
      inspect: (senders, signal) => inspectSes(client, config, senders, signal),
      receive: config.webhook && receiveFromSns(config.webhook, context),
      close: client.close,
    };
  },
};
