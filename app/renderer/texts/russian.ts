/** Has every key of the English texts, with Russian's three plural forms where English has two. */
export type Russian<English> = {
  [Key in keyof English]: English[Key] extends string ? string : { one: string; few: string; many: string };
};
