import type { z } from "zod";

/** One reason for refusing a request. The message never repeats a value from it. */
export interface FieldError {
  /** A path such as `to[2]` or `attachments[0].content`; `body` for the request as a whole. */
  field: string;
  message: string;
}

const maxErrors = 20;
const maxShownKeyLength = 64;

type Issue = z.core.$ZodIssue;

/** The first of zod's findings, in our words. They must come from a parse with `reportInput`. */
export const fieldErrors = (issues: Issue[]): FieldError[] => explainAll(issues, []);

function explainAll(issues: Issue[], parent: PropertyKey[]): FieldError[] {
  return issues
    .slice(0, maxErrors)
    .flatMap((issue) => explain(issue, [...parent, ...issue.path]))
    .slice(0, maxErrors);
}

function explain(issue: Issue, path: PropertyKey[]): FieldError[] {
  const error = (message: string): FieldError[] => [{ field: fieldName(path), message }];
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys
        .slice(0, maxErrors)
        .map((key) => ({ field: fieldName([...path, key]), message: "is not a known field" }));
    case "invalid_union": {
      // The form that the caller was aiming for is the one whose type fits.
      const meant = issue.errors.find((issues) => !issues.some(isWrongType));
      if (meant) return explainAll(meant, path);
      return error(issue.input == null ? "is required" : issue.message);
    }
    case "invalid_key":
      return error(`the name ${issue.issues[0]?.message}`);
    case "invalid_type":
      return error(
        issue.input === undefined ? "is required" : `must be ${typeNames[issue.expected] ?? issue.expected}`,
      );
    case "invalid_value":
      return error(`must be one of ${issue.values.join(", ")}`);
    default:
      return error(issue.message);
  }
}

const typeNames: Record<string, string> = {
  string: "a string",
  array: "a list",
  object: "a JSON object",
  record: "a JSON object",
};

function isWrongType(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_union") return issue.errors.every((issues) => issues.some(isWrongType));
  return issue.code === "invalid_type";
}

function fieldName(path: PropertyKey[]): string {
  const steps = path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    const key = String(step).slice(0, maxShownKeyLength).toWellFormed();
    return `${index === 0 ? "" : "."}${key.replace(/\p{Cc}/gu, "\ufffd")}`;
  });
  return steps.join("") || "body";
}
