/** One reason for refusing a request. The message never repeats a value from it. */
export interface FieldError {
  /** A path such as `to[2]` or `attachments[0].content`; `body` for the request as a whole. */
  field: string;
  message: string;
}
