import { evaluate, type Node, parse, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import { InputError } from "#core/base";
import { lineAt, lineEnding, MAX_DEPTH } from "#core/text";

const GAP = /(?:\s|\/\/[^\r\n\u2028\u2029]*|\/\*[\s\S]*?\*\/)*/y;

/** The keys and indexes that lead to a value. */
export type JsonPath = (string | number)[];

export type Syntax = "JSON" | "JSON5";

/** Text that was put in, and where. */
export type Insertion = [offset: number, length: number];

/** Another tool's settings. It is changed only by putting text in or taking text out, and is never formatted. */
export class SettingsText {
  /** Taking these out again, last first, gives back the text that it began as. */
  readonly insertions: Insertion[] = [];
  private parsed: { text: string; tree: ValueNode } | undefined;

  constructor(
    public text: string,
    private readonly path: string,
    private readonly syntax: Syntax,
  ) {
    if (endOfGap(text, 0) === text.length) this.insert(text.length, text.trim() === "" ? "{}\n" : "\n{}\n");
    this.expect(this.tree(), "Object", "the file");
  }

  /** As plain data. Undefined where there is nothing. */
  get(path: JsonPath): unknown {
    const node = this.find(path);
    return node && evaluate(node);
  }

  /** Sets a key that is missing, or with -1 as the path's last step adds to a list. It makes what is missing above. */
  add(path: JsonPath, value: unknown): void {
    const [above, step = -1] = [path.slice(0, -1), path.at(-1)];
    const parent = this.find(above);
    if (parent === undefined) {
      this.add(above, step === -1 ? [value] : { [step]: value });
      return;
    }
    this.expect(parent, step === -1 ? "Array" : "Object", above.join("."));
    const { text } = this;
    const [closer, last] = [endOf(parent) - 1, membersOf(parent).at(-1)];
    const inside = text.slice(startOf(parent), closer);
    const isOneLine = last !== undefined && !inside.includes("\n");
    const hasComma = last !== undefined && text[endOfGap(text, endOf(last))] === ",";
    const [unit, outer] = [/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "  ", indentAt(text, startOf(parent))];
    const indent =
      last && lineAt(text, startOf(last)) > lineAt(text, startOf(parent))
        ? indentAt(text, startOf(last))
        : outer + unit;
    const member = `${step === -1 ? "" : `${JSON.stringify(step)}: `}${JSON.stringify(value, null, isOneLine ? "" : unit)}`;
    const lines = isOneLine ? ` ${member}` : `\n${member}`.replaceAll("\n", lineEnding(text) + indent);
    const beforeCloser = isOneLine || inside.includes("\n") ? "" : lineEnding(text) + outer;
    this.insert(startOf(parent) + inside.trimEnd().length, lines + (hasComma ? "," : "") + beforeCloser);
    if (last && !hasComma) this.insert(endOf(last), ",");
  }

  /** Takes out a value, and each object or list above it that this leaves empty. */
  remove(path: JsonPath): void {
    const [parent, node] = [this.find(path.slice(0, -1)), this.find(path)];
    const members = parent ? membersOf(parent) : [];
    const index = members.findIndex((each) => node !== undefined && endOf(each) === endOf(node));
    const member = members[index];
    if (!parent || !node || !member) return;
    const { text } = this;
    const start = text.slice(0, startOf(member)).trimEnd().length;
    const around = text.slice(startOf(parent), startOf(member)) + text.slice(endOf(member), endOf(parent));
    if (path.length > 1 && /^[{[][\s,]*[}\]]$/.test(around)) {
      this.remove(path.slice(0, -1));
      return;
    }
    const [after, previous] = [endOfGap(text, endOf(member)), members[index - 1]];
    if (text[after] === ",") this.cut(after, after + 1);
    // The line break before it may be what ends a comment.
    const endsLine = /^[ \t]*[\r\n]/.test(this.text.slice(endOf(member)));
    this.cut(endsLine || !text.slice(start, startOf(member)).includes("\n") ? start : startOf(member), endOf(member));
    if (text[after] !== "," && previous) {
      const comma = endOfGap(text, endOf(previous));
      this.cut(comma, comma + 1);
    }
  }

  private find(path: JsonPath): ValueNode | undefined {
    let node: ValueNode | undefined = this.tree();
    for (const step of path) {
      if (node?.type === "Array" && typeof step === "number") node = node.elements[step]?.value;
      // Of two equal keys, the tools read the later.
      else if (node?.type === "Object") node = node.members.findLast(({ name }) => evaluate(name) === step)?.value;
      else return undefined;
    }
    return node;
  }

  private tree(): ValueNode {
    if (this.parsed?.text !== this.text) this.parsed = { text: this.text, tree: this.parse() };
    return this.parsed.tree;
  }

  private parse(): ValueNode {
    const mode = this.syntax === "JSON" ? "jsonc" : "json5";
    try {
      // The parser would recurse until the stack ran out.
      let depth = 0;
      for (const token of tokenize(this.text, { mode })) {
        if (token.type === "RBrace" || token.type === "RBracket") depth--;
        if ((token.type === "LBrace" || token.type === "LBracket") && ++depth > MAX_DEPTH)
          this.refuse(startOf(token), `this is nested more than ${MAX_DEPTH} deep`);
      }
      return parse(this.text, { mode, allowTrailingCommas: true }).body;
    } catch (error) {
      // It also recurses once for each comment.
      if (error instanceof RangeError) this.refuse(0, "this has too many comments in a row");
      if (!(error instanceof Error && "offset" in error)) throw error;
      return this.refuse(Number(error.offset), `this is not valid ${this.syntax}`);
    }
  }

  private expect(node: Node, type: "Object" | "Array", what: string): void {
    if (node.type !== type) this.refuse(startOf(node), `${what} must be ${type === "Array" ? "a list" : "an object"}`);
  }

  private refuse(offset: number, problem: string): never {
    throw new InputError(
      `${this.path}:${lineAt(this.text, offset)}: ${problem}. Nothing was changed. Mend it, and run the command again.`,
    );
  }

  private insert(offset: number, text: string): void {
    this.text = this.text.slice(0, offset) + text + this.text.slice(offset);
    this.insertions.push([offset, text.length]);
  }

  private cut(start: number, end: number): void {
    this.text = this.text.slice(0, start) + this.text.slice(end);
  }
}

const startOf = ({ loc }: Node): number => loc.start.offset;
const endOf = ({ loc }: Node): number => loc.end.offset;

function membersOf(node: ValueNode): Node[] {
  return node.type === "Object" ? node.members : node.type === "Array" ? node.elements : [];
}

/** Where the white space and comments that start at `offset` end. */
function endOfGap(text: string, offset: number): number {
  GAP.lastIndex = offset;
  return offset + (GAP.exec(text)?.[0].length ?? 0);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
