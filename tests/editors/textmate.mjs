// Prints, for each line of a file, a letter for the class that the TextMate grammar gives each of
// its characters. usage: node textmate.mjs FOLDER_WITH_NODE_MODULES FILE
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(`${process.argv[2]}/`);
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

/** The first scope that starts so decides. */
const LETTERS = [
  ["comment.line.documentation", "d"], ["comment", "c"], ["constant.character", "e"],
  ["constant.numeric", "n"], ["constant", "l"], ["entity.name.function", "f"],
  ["entity.name.type", "t"], ["entity.other", "a"], ["invalid", "!"], ["keyword.operator", "o"],
  ["keyword", "k"], ["storage", "k"], ["string", "s"], ["support.function", "b"],
  ["support.type", "t"], ["variable", "r"], ["", "."],
];

const extension = new URL("../../editors/vscode/", import.meta.url);
const read = (name) => JSON.parse(readFileSync(new URL(name, extension)));
const { path, scopeName } = read("package.json").contributes.grammars[0];
await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({ onigLib: oniguruma, loadGrammar: () => read(path) });
const grammar = await registry.loadGrammar(scopeName);

let state = textmate.INITIAL;
for (const line of readFileSync(process.argv[3], "utf8").trimEnd().split("\n")) {
  const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
  state = ruleStack;
  const runs = tokens.map(({ startIndex, endIndex, scopes }) => {
    const [, letter] = LETTERS.find(([start]) => scopes.at(-1).startsWith(start));
    return line.slice(startIndex, endIndex).replace(/\S/gu, letter);
  });
  console.log(runs.join(""));
}
