/** A line of the list: an upload's id, or a group's id negated. */
export type Key = number;

export interface Listing {
  /** Groups and loose uploads, newest first, so that a new drop is in sight. */
  top: Key[];
  /** Each group's uploads in this view, in the order added. */
  members: Map<Key, number[]>;
}

export function isGroup(key: Key): boolean {
  return key < 0;
}

export function toListing(ids: number[], groupIds: number[]): Listing {
  const top: Key[] = [];
  const members = new Map<Key, number[]>();
  ids.forEach((id, index) => {
    const groupId = groupIds[index];
    if (!groupId) return void top.push(id);
    const siblings = members.get(-groupId);
    if (siblings) return void siblings.push(id);
    members.set(-groupId, [id]);
    top.push(-groupId);
  });
  return { top: top.toReversed(), members };
}

export function toLines({ top, members }: Listing, isOpen: (group: Key) => boolean): Key[] {
  const lines: Key[] = [];
  for (const key of top) {
    lines.push(key);
    if (isGroup(key) && isOpen(key)) for (const id of members.get(key) ?? []) lines.push(id);
  }
  return lines;
}

/** The uploads that these lines stand for, each once. */
export function uploadIdsOf(keys: Iterable<Key>, { members }: Listing): number[] {
  const ids = new Set<number>();
  for (const key of keys) {
    if (isGroup(key)) for (const id of members.get(key) ?? []) ids.add(id);
    else ids.add(key);
  }
  return [...ids];
}
