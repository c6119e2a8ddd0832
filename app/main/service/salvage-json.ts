import { parseTree, type Node, type ParseError } from 'jsonc-parser';

/**
 * Reads JSON with comments, trailing commas or damage. A value that the damage touches is left out and never
 * completed: half a folder name, or a `null` in its place, would send files somewhere else.
 */
export function salvageJson(text: string): { value: unknown; damaged: boolean } {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const errorOffsets = new Set(errors.map(({ offset }) => offset));

  function valueOf(node: Node | undefined): unknown {
    if (!node) return undefined;
    const children = node.children ?? [];
    if (node.type === 'array') return children.map(valueOf);
    if (node.type === 'object') {
      return Object.fromEntries(
        children.map(({ children: [key, value] = [] }) => [key?.value, valueOf(value)]),
      );
    }
    const end = node.offset + node.length;
    const mayBeCut = node.type === 'number' && (end === text.length || errorOffsets.has(end));
    return mayBeCut || errorOffsets.has(node.offset) ? undefined : node.value;
  }

  return { value: valueOf(root), damaged: errors.length > 0 };
}
