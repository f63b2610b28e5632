import { expect, test } from "vitest";
import { judgeSilence, sampleSize } from "./silence.ts";

const sampleWith = (unconfirmed) => Array.from({ length: sampleSize }, (_, index) => index >= unconfirmed);

test.each([1, 2, 8])("an outage is noticed when the sample is judged %i times for each new mail", (looksPerMail) => {
  let verdict = { norm: 1 };
  for (let look = 0; look <= sampleSize * looksPerMail && "norm" in verdict; look++) {
    verdict = judgeSilence(sampleWith(Math.floor(look / looksPerMail)), verdict.norm);
  }
  expect(verdict.silent).toContain("keeps accepting mail");
});

test("a lasting lower share becomes the norm", () => {
  let norm = 1;
  for (let look = 0; look < 5000; look++) ({ norm } = judgeSilence(sampleWith(20), norm));
  expect(norm).toBeCloseTo(0.6, 1);
});
