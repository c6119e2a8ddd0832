export interface PageQuery {
  page: number;
  limit: number;
  search?: string;
}

export interface Slice<Row> {
  total: number;
  rows: Row[];
}

/** SQLite folds only ASCII, so names are stored folded as well. */
export const NAME_MATCHES = String.raw`foldedName LIKE ? ESCAPE '\'`;

export function fold(name: string): string {
  return name.toLowerCase();
}

export function searchPattern(search = ''): string {
  return `%${fold(search)}%`;
}

export function limitAndOffset({ page, limit }: PageQuery): [number, number] {
  return [limit, (page - 1) * limit];
}

export function pageOf<Row>(query: PageQuery, slice: Slice<Row>, present: (row: Row) => object): object {
  const { page, limit } = query;
  const pages = Math.ceil(slice.total / limit);
  return {
    meta: {
      current: page,
      size: limit,
      total: slice.total,
      pages,
      previous: page > 1 ? page - 1 : null,
      next: page < pages ? page + 1 : null,
    },
    data: slice.rows.map(present),
  };
}
