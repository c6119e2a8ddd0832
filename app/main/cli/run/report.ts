import pLimit from 'p-limit';
import type { SharedLink } from '../../../shared/contract.ts';
import { formatBytes } from '../../../shared/format.ts';
import type { Result } from '../../../shared/problem.ts';
import { causeOf, type Cause } from '../causes.ts';
import { describeTerms, linkFields } from '../links.ts';
import { count, type Output } from '../output.ts';
import { describeOutcome, ENDINGS, placeOf, shownPath, type Ending, type Outcome } from './outcome.ts';

const LINKS_AT_ONCE = 8;

export interface ReportOptions {
  quiet?: boolean;
  /** For a command that does not end by itself, and so cannot keep the causes for last. */
  explainAtOnce?: boolean;
  links?: { linkTo(fileId: string): Promise<Result<SharedLink>>; text(link: SharedLink): string };
}

interface Grievance {
  cause: Cause;
  firstPath: string;
  files: number;
}

/** Prints each file's line, and in the end each cause once and the totals. */
export class Report {
  readonly #output: Output;
  readonly #options: ReportOptions;
  readonly #totals = new Map<Ending, number>();
  readonly #grievances = new Map<string, Grievance>();
  readonly #codes = new Set<Cause['code']>();
  readonly #linking = new Set<Promise<void>>();
  readonly #inTurn = pLimit(LINKS_AT_ONCE);
  #lastLink: SharedLink | undefined;
  #storedBytes = 0;

  constructor(output: Output, options: ReportOptions) {
    this.#output = output;
    this.#options = options;
  }

  /** Every file is done or skipped, and has its link if one was asked for. */
  get isFlawless(): boolean {
    return this.#codes.size === 0;
  }

  get files(): number {
    return ENDINGS.reduce((sum, state) => sum + this.total(state), 0);
  }

  total(state: Ending): number {
    return this.#totals.get(state) ?? 0;
  }

  hasCause(code: Cause['code']): boolean {
    return this.#codes.has(code);
  }

  add(outcome: Outcome): void {
    const { state, file, secondCopy } = outcome;
    this.#totals.set(state, this.total(state) + 1);
    if (state === 'done') this.#storedBytes += file?.content.size ?? 0;
    if (secondCopy)
      this.#output.note(
        `A repeated request left a second copy, ${placeOf(secondCopy.folder, secondCopy.name)}. To delete it: s5w cancel --delete ${outcome.id}`,
      );
    const { links } = this.#options;
    if (!links || !file) return this.#print(outcome);
    const linking = this.#inTurn(async () => {
      const result = await links.linkTo(file.id);
      if (result.ok) this.#print({ ...outcome, ...linkFields(result.value) }, result.value);
      else {
        const { error, code } = causeOf(result.problem);
        this.#print({ ...outcome, error: `The file is there, but no link was made. ${error}`, code });
      }
      this.#linking.delete(linking);
    });
    this.#linking.add(linking);
  }

  async linksMade(): Promise<void> {
    await Promise.all(this.#linking);
  }

  conclude(): void {
    const { quiet, explainAtOnce } = this.#options;
    if (!quiet && this.files > 1) this.#tell(this.#describeTotals());
    if (!quiet && this.files === 1 && this.#lastLink) this.#tell(describeTerms(this.#lastLink));
    if (!explainAtOnce) for (const grievance of this.#grievances.values()) this.#explain(grievance);
  }

  #print(outcome: Outcome, link?: SharedLink): void {
    const { path, error, code } = outcome;
    if (this.#output.json) this.#output.result(outcome, undefined);
    else if (!this.#options.quiet || error) this.#tell(describeOutcome(outcome));
    if (link) this.#output.text(this.#options.links!.text(link));
    this.#lastLink = link;
    if (error && code) this.#complain(path, { error, code });
  }

  /** With links, standard output holds nothing else, so that it can be piped to a clipboard. */
  #tell(line: string): void {
    if (this.#output.json) return;
    if (this.#options.links) this.#output.aside(line);
    else this.#output.text(line);
  }

  #complain(path: string, cause: Cause): void {
    this.#codes.add(cause.code);
    // The sentence about the quota names each file's size, but the cause is one.
    const key = cause.code === 'quota' ? cause.code : cause.error;
    const grievance = this.#grievances.get(key) ?? { cause, firstPath: path, files: 0 };
    this.#grievances.set(key, grievance);
    grievance.files += 1;
    if (this.#options.explainAtOnce && grievance.files === 1) this.#explain(grievance);
  }

  #explain({ cause: { error }, firstPath, files }: Grievance): void {
    const subject = files > 1 ? count(files, 'file') : shownPath(firstPath);
    const isPlain = this.files === 1 || (files === 1 && error.includes(firstPath));
    this.#output.note(isPlain ? error : `${subject}: ${error}`);
  }

  #describeTotals(): string {
    const parts = ENDINGS.filter((state) => this.total(state) > 0).map(
      (state) =>
        `${this.total(state)} ${state}${state === 'done' ? ` (${formatBytes(this.#storedBytes)})` : ''}`,
    );
    return `${count(this.files, 'file')}: ${parts.join(', ')}.`;
  }
}
