import { getNodeValue, type JSONPath, type Node, type ParseError, parseTree } from "jsonc-parser";
import { InputError } from "#core/base";
import { lineAt, lineEnding, refuseDeepJson } from "#core/text";
import { endOfGap, Json5Error, parseJson5 } from "./json5.js";

export type Syntax = "JSON" | "JSON5";

/** Text that was put in, and where. */
export type Insertion = [offset: number, length: number];

/** Another tool's settings. It is changed only by putting text in or taking text out, and is never formatted. */
export class SettingsText {
  /** Taking these out again, last first, gives back the text that it began as. */
  readonly insertions: Insertion[] = [];

  constructor(
    public text: string,
    private readonly path: string,
    private readonly syntax: Syntax,
  ) {
    if (endOfGap(text, 0) === text.length) this.insert(text.length, text.trim() === "" ? "{}\n" : "\n{}\n");
    this.expect(this.tree(), "object", "the file");
  }

  /** As plain data. Undefined where there is nothing. */
  get(path: JSONPath): unknown {
    const node = this.find(path);
    return node && JSON.parse(JSON.stringify(getNodeValue(node)));
  }

  /** Sets a key that is missing, or with -1 as the path's last step adds to a list. It makes what is missing above. */
  add(path: JSONPath, value: unknown): void {
    const [above, step = -1] = [path.slice(0, -1), path.at(-1)];
    const parent = this.find(above);
    if (parent === undefined) {
      this.add(above, step === -1 ? [value] : { [step]: value });
      return;
    }
    this.expect(parent, step === -1 ? "array" : "object", above.join("."));
    const { text } = this;
    const [closer, last] = [endOf(parent) - 1, parent.children?.at(-1)];
    const inside = text.slice(parent.offset, closer);
    const isOneLine = last !== undefined && !inside.includes("\n");
    const hasComma = last !== undefined && text[endOfGap(text, endOf(last))] === ",";
    const [unit, outer] = [/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "  ", indentAt(text, parent.offset)];
    const indent =
      last && lineAt(text, last.offset) > lineAt(text, parent.offset) ? indentAt(text, last.offset) : outer + unit;
    const member = `${step === -1 ? "" : `${JSON.stringify(step)}: `}${JSON.stringify(value, null, isOneLine ? "" : unit)}`;
    const lines = isOneLine ? ` ${member}` : `\n${member}`.replaceAll("\n", lineEnding(text) + indent);
    const beforeCloser = isOneLine || inside.includes("\n") ? "" : lineEnding(text) + outer;
    this.insert(parent.offset + inside.trimEnd().length, lines + (hasComma ? "," : "") + beforeCloser);
    if (last && !hasComma) this.insert(endOf(last), ",");
  }

  /** Takes out a value, and each object or list above it that this leaves empty. */
  remove(path: JSONPath): void {
    const [parent, node] = [this.find(path.slice(0, -1)), this.find(path)];
    const members = parent?.children ?? [];
    const index = members.findIndex((each) => node !== undefined && endOf(each) === endOf(node));
    const member = members[index];
    if (!parent || !node || !member) return;
    const { text } = this;
    const start = text.slice(0, member.offset).trimEnd().length;
    const around = text.slice(parent.offset, member.offset) + text.slice(endOf(member), endOf(parent));
    if (path.length > 1 && /^[{[][\s,]*[}\]]$/.test(around)) {
      this.remove(path.slice(0, -1));
      return;
    }
    const [after, previous] = [endOfGap(text, endOf(member)), members[index - 1]];
    if (text[after] === ",") this.cut(after, after + 1);
    // The line break before it may be what ends a comment.
    const endsLine = /^[ \t]*[\r\n]/.test(this.text.slice(endOf(member)));
    this.cut(endsLine || !text.slice(start, member.offset).includes("\n") ? start : member.offset, endOf(member));
    if (text[after] !== "," && previous) {
      const comma = endOfGap(text, endOf(previous));
      this.cut(comma, comma + 1);
    }
  }

  private find(path: JSONPath): Node | undefined {
    let node: Node | undefined = this.tree();
    for (const step of path) {
      const members: Node[] = node?.children ?? [];
      // Of two equal keys, the tools read the later.
      const property: Node | undefined =
        node?.type === "object" ? members.findLast((each) => each.children?.[0]?.value === step) : undefined;
      node = typeof step === "number" && node?.type === "array" ? members[step] : property?.children?.[1];
    }
    return node;
  }

  private tree(): Node {
    if (this.syntax === "JSON5") {
      try {
        return parseJson5(this.text);
      } catch (error) {
        if (error instanceof Json5Error) this.refuse(error.offset, error.message);
        throw error;
      }
    }
    refuseDeepJson(this.text, this.path);
    const errors: ParseError[] = [];
    const tree = parseTree(this.text, errors, { allowTrailingComma: true });
    return tree && errors.length === 0 ? tree : this.refuse(errors[0]?.offset ?? 0, "this is not valid JSON");
  }

  private expect(node: Node, type: "object" | "array", what: string): void {
    if (node.type !== type) this.refuse(node.offset, `${what} must be ${type === "array" ? "a list" : "an object"}`);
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

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
