import type { Input, Output } from '../../../shared/contract.ts';
import { FILTER_OF } from '../../../shared/upload.ts';
import type { Database } from './database.ts';

export type View = Input<'queue.list'> & { ids?: number[]; states?: string[] };

function viewCondition({ filter = 'all', batchId, groupId, ids, states }: View): {
  sql: string;
  values: (string | number)[];
} {
  const kinds = Object.entries(FILTER_OF)
    .filter(
      ([kind, itsFilter]) => (filter === 'all' || filter === itsFilter) && (states?.includes(kind) ?? true),
    )
    .map(([kind]) => `'${kind}'`);
  const parts: [string, string | number | undefined][] = [
    ['batch_id = ?', batchId],
    ['group_id = ?', groupId],
    ['id IN (SELECT value FROM json_each(?))', ids && JSON.stringify(ids)],
  ];
  const given = parts.filter((part): part is [string, string | number] => part[1] !== undefined);
  return {
    sql: [`kind IN (${kinds.join()})`, ...given.map(([sql]) => sql)].join(' AND '),
    values: given.map(([, value]) => value),
  };
}

/** The uploads that a filter, a search or a selection stands for, in the order added. */
export function listView(database: Database, view: View): Output<'queue.list'> {
  const { sql, values } = viewCondition(view);
  const search = view.search?.trim().normalize().toLowerCase();
  if (search) {
    // SQLite folds the case of ASCII only.
    const rows = database
      .all<{ id: number; groupId: number; name: string }>(
        `SELECT id, group_id AS groupId, name FROM uploads WHERE ${sql} ORDER BY id`,
        ...values,
      )
      .filter(({ name }) => name.normalize().toLowerCase().includes(search));
    return { ids: rows.map(({ id }) => id), groupIds: rows.map(({ groupId }) => groupId) };
  }
  // Two JSON arrays are several times quicker to get than an object per row.
  const packed = database.get<{ ids: string; groupIds: string }>(
    `SELECT json_group_array(id) AS ids, json_group_array(group_id) AS groupIds FROM (SELECT id, group_id FROM uploads WHERE ${sql} ORDER BY id)`,
    ...values,
  );
  return {
    ids: JSON.parse(packed?.ids ?? '[]') as number[],
    groupIds: JSON.parse(packed?.groupIds ?? '[]') as number[],
  };
}
