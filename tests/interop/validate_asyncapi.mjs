// Reads a list of AsyncAPI documents from standard input, and prints what the official parser makes of each.
import { json } from "node:stream/consumers";
import { Parser } from "@asyncapi/parser";

const ERROR = 0;

const parser = new Parser();
const verdicts = [];
for (const source of await json(process.stdin)) {
  const { document, diagnostics } = await parser.parse(source);
  const errors = diagnostics
    .filter(({ severity }) => severity === ERROR)
    .map(({ path, message }) => `${path.join(".")}: ${message}`);
  verdicts.push({ version: document?.version() ?? null, errors });
}
console.log(JSON.stringify(verdicts));
