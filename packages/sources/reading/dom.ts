import { parseHTML } from "linkedom";
import { UnreadableError, withinTime } from "#core/base";

/** The little of the DOM that is used here. The project is compiled without the browser's types. */
export interface DomNode {
  nodeType: number;
  /** Only an element has these two. */
  localName?: string;
  attributes?: Iterable<{ name: string; value: string }>;
  textContent: string | null;
  parentNode: DomNode | null;
  childNodes: DomNode[];
  remove(): void;
  querySelector(selector: string): DomNode | null;
}

const NEVER_READ = new Set(
  "script style template noscript iframe object svg canvas audio video select textarea datalist annotation".split(" "),
);
const HIDING_STYLE =
  /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:opacity|font-size)\s*:\s*0(?:\.0+)?[a-z%]*\s*(?:[;!]|$))/i;

/**
 * Parses a page and removes what a visitor never sees, which is where orders to a model get planted. `depth` is the
 * nesting of what is left. linkedom runs no script and fetches nothing.
 */
export function parseVisible(html: string): { document: DomNode; depth: number } {
  const { document } = parseHTML(html) as unknown as { document: DomNode };
  const hidden: DomNode[] = [];
  let [depth, deepest] = [0, 0];
  const enter = (node: DomNode): boolean => {
    if (node.localName === undefined) return false;
    if (isHidden(node)) {
      hidden.push(node);
      return false;
    }
    deepest = Math.max(deepest, ++depth);
    return true;
  };
  visit(document, enter, () => depth--);
  for (const node of hidden) node.remove();
  return { document, depth: deepest };
}

export function attribute(node: DomNode, wanted: string): string | undefined {
  for (const { name, value } of node.attributes ?? []) if (name.toLowerCase() === wanted) return value;
  return undefined;
}

function isHidden(node: DomNode): boolean {
  if (NEVER_READ.has(node.localName ?? "")) return true;
  for (const { name, value } of node.attributes ?? []) {
    const key = name.toLowerCase();
    if (key === "hidden" && value !== "until-found") return true;
    if ((key === "aria-hidden" && value === "true") || (key === "style" && HIDING_STYLE.test(value))) return true;
  }
  return false;
}

/** Visits what is under `root` in order, and skips what `enter` refuses. It doesn't recurse, so any depth is safe. */
export function visit(root: DomNode, enter: (node: DomNode) => boolean, leave?: (node: DomNode) => void): void {
  // Not by `nextSibling`, which in linkedom leads nowhere from a doctype.
  const open = [{ node: root, children: root.childNodes.values() }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const child = top.children.next().value;
    if (child === undefined) {
      open.pop();
      if (top.node !== root) leave?.(top.node);
    } else if (enter(child)) open.push({ node: child, children: child.childNodes.values() });
  }
}

export function withinSeconds<T>(seconds: number, read: () => T): T {
  const done = withinTime(seconds * 1000, read);
  if (done === undefined) throw new UnreadableError(`it took more than ${seconds} s to read`);
  return done.value;
}
