import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";

/** Each operation of a document, with its `method` in capitals and its `path`. */
export const operationsOf = (document) =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );

/** Checks of values against a document. They also refuse a field that it leaves out, which clients may not. */
export function checksFor(document) {
  const closed = JSON.parse(JSON.stringify(document.components), (_, value) =>
    value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
  );
  const ajv = addFormats(new Ajv({ allErrors: true, allowUnionTypes: true, keywords: ["components"] }));
  ajv.addSchema({ $id: "document", components: closed });

  function expectFit(schema, value) {
    const validate = schema.$ref ? ajv.getSchema(`document${schema.$ref}`) : ajv.compile(schema);
    validate(value);
    expect(validate.errors, JSON.stringify(value).slice(0, 2000)).toBeNull();
  }

  /** Gives the body, having checked that the operation lists its status, its media type and its shape. */
  async function expectDocumented(operation, response) {
    const text = await response.text();
    const answer = operation.responses[response.status];
    expect(answer, `${operation.operationId} answered ${response.status}: ${text}`).toBeDefined();
    if (!answer.content) {
      expect(text).toBe("");
      return undefined;
    }
    const [mediaType] = response.headers.get("content-type").split(";");
    expect(Object.keys(answer.content)).toContain(mediaType);
    const body = mediaType.endsWith("json") ? JSON.parse(text) : text;
    expectFit(answer.content[mediaType].schema, body);
    return body;
  }

  return { expectFit, expectDocumented };
}
