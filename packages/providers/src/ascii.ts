import { encodeWord } from "nodemailer/lib/mime-funcs";

export const isAscii = (text: string): boolean => /^[\x20-\x7e]*$/.test(text);

/** For APIs that copy text into a header as it is. 52 keeps each encoded word within the 75 characters of RFC 2047. */
export const toAscii = (text: string): string => (isAscii(text) ? text : encodeWord(text, "B", 52));
