import { useEffect, useState } from "preact/hooks";

export interface Loaded<Value> {
  /** The last value that came. It stays while a newer one is on its way. */
  value: Value | undefined;
  error: unknown;
  /** False from the moment that an input changes until the answer for it is there. */
  isCurrent: boolean;
  reload: () => void;
}

/** Ask again whenever an input changes. An answer for earlier inputs is dropped, however late it comes. */
export function useLoad<Value>(ask: () => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<{ question: string; value?: Value; error?: unknown }>();
  const question = JSON.stringify([inputs, attempt]);

  useEffect(() => {
    let isWanted = true;
    ask().then(
      (value) => isWanted && setAnswer({ question, value }),
      (error) => isWanted && setAnswer((earlier) => ({ question, error, value: earlier?.value })),
    );
    return () => {
      isWanted = false;
    };
  }, [question]);

  const isCurrent = answer?.question === question;
  const reload = () => setAttempt((number) => number + 1);
  return { value: answer?.value, error: isCurrent ? answer.error : undefined, isCurrent, reload };
}
