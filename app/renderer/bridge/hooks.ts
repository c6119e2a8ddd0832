import { useEffect, useState } from 'react';
import type { CommandName, Input, Output } from '../../shared/contract.ts';
import type { Problem } from '../../shared/problem.ts';
import { problemIn, transport } from './bridge.ts';

export interface Answer<Value> {
  /** The last good answer, which stays while the next one loads. */
  value: Value | undefined;
  problem: Problem | null;
  loading: boolean;
  reload: () => void;
}

/** Asks again whenever the input or `version` changes, and ignores answers that were overtaken. */
export function useAnswer<Name extends CommandName>(
  name: Name,
  input: Input<Name>,
  version?: string | number,
): Answer<Output<Name>> {
  const [reloads, setReloads] = useState(0);
  const [last, setLast] = useState<{ key?: string; value?: Output<Name>; problem?: Problem }>({});
  const key = JSON.stringify([input, version, reloads]);

  useEffect(() => {
    let wanted = true;
    void transport.call(name, JSON.parse(key)[0]).then((result) => {
      if (!wanted) return;
      setLast(({ value }) =>
        result.ok ? { key, value: result.value } : { key, value, problem: result.problem },
      );
    });
    return () => void (wanted = false);
  }, [name, key]);

  return {
    value: last.value,
    problem: last.problem ?? null,
    loading: last.key !== key,
    reload: () => setReloads((count) => count + 1),
  };
}

export interface Task {
  run: (work: () => Promise<unknown>) => void;
  busy: boolean;
  problem: Problem | null;
}

/** Work whose problem is shown in place, next to the form that started it. */
export function useTask(): Task {
  const [status, setStatus] = useState<Omit<Task, 'run'>>({ busy: false, problem: null });
  return {
    ...status,
    run(work) {
      if (status.busy) return;
      setStatus({ busy: true, problem: null });
      work().then(
        () => setStatus({ busy: false, problem: null }),
        (error: unknown) => setStatus({ busy: false, problem: problemIn(error) }),
      );
    },
  };
}

const TYPING_PAUSE_MS = 200;

/** The text once the user has stopped typing, so that the server is not asked at every key. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
