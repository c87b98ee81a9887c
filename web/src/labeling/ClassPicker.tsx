import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/actions";
import { ClassName } from "../components/figures";
import { can } from "../state/me";
import { labelText, percent } from "../wording/format";
import { descriptionOf, digitOf } from "./matching";
import { type PickerProps, usePicker } from "./usePicker";

/** With more classes than this in view, their descriptions are tooltips. */
const MOST_DESCRIBED = 12;

/** A clicked button would keep the focus, and the next Enter would press it again. */
export const leaveFocus = (event: Event) => event.preventDefault();

interface KeyButtonProps {
  keys?: string | undefined;
  isPrimary?: boolean;
  onClick: (event: Event) => void;
  children: ComponentChildren;
}

export function KeyButton({ keys, isPrimary, onClick, children }: KeyButtonProps) {
  return (
    <button type="button" class={isPrimary ? "primary" : undefined} onMouseDown={leaveFocus} onClick={onClick}>
      <span>{children}</span>
      {keys && <Key name={keys} />}
    </button>
  );
}

function Key({ name }: { name: string }) {
  return (
    <span class="key" aria-hidden="true">
      {name}
    </span>
  );
}

export function ClassPicker(props: PickerProps) {
  const { pool, confidence } = props;
  const picker = usePicker(props);
  const { guess, ticked, matches, newClass, highlighted } = picker;
  // Once something is ticked, the guess is no longer on offer, because taking it would throw the ticks away.
  const isSaving = pool.multi_label && ticked.length > 0;
  const list = useRef<HTMLDivElement>(null);
  const enterFor = (label: unknown) => (label === picker.onEnter && !picker.typed ? "Enter" : undefined);

  useLayoutEffect(
    () => list.current?.querySelector(".highlighted")?.scrollIntoView({ block: "nearest" }),
    [highlighted],
  );

  return (
    <div class="picker stack">
      <div class="picker-head">
        <input
          ref={picker.filterBox}
          data-class-filter
          aria-label="Find a class"
          placeholder={
            pool.classes.length === 0 && can("lead") ? "Type the name of a first class" : "Type to find a class"
          }
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          value={picker.typed}
          onInput={(event) => picker.type(event.currentTarget.value)}
        />
        {isSaving && (
          <KeyButton isPrimary keys={enterFor(ticked)} onClick={(event) => picker.pick(ticked, event)}>
            Save: {labelText(ticked)}
          </KeyButton>
        )}
        {guess && !isSaving && (
          <KeyButton isPrimary keys={enterFor(guess)} onClick={(event) => picker.pick(guess, event)}>
            Accept the guess: <bdi>{labelText(guess)}</bdi> {confidence != null && `(${percent(confidence)})`}
          </KeyButton>
        )}
      </div>

      <div ref={list} class={matches.length > MOST_DESCRIBED ? "classes many" : "classes"}>
        {matches.map((name) => (
          <button
            key={name}
            type="button"
            class={name === highlighted ? "highlighted" : undefined}
            title={descriptionOf(pool, name)}
            aria-pressed={ticked.includes(name)}
            aria-keyshortcuts={digitOf(pool, name)}
            onMouseDown={leaveFocus}
            onClick={(event) => picker.choose(name, event)}
          >
            <span>
              <ClassName name={name} />
              {matches.length <= MOST_DESCRIBED && <small aria-hidden="true">{descriptionOf(pool, name)}</small>}
            </span>
            {name === highlighted && <Key name="Enter" />}
            {!picker.typed && digitOf(pool, name) && <Key name={digitOf(pool, name) ?? ""} />}
          </button>
        ))}
      </div>

      {picker.typed && (newClass || matches.length === 0) && (
        <div class="row">
          {matches.length === 0 && <span role="status">No class has this name.</span>}
          {newClass && (
            <Button look="quiet" action={() => picker.addClass(newClass)}>
              Add “{newClass}” as a new class {picker.entersNewClass && <Key name="Enter" />}
            </Button>
          )}
        </div>
      )}

      {pool.multi_label && (
        <div class="row">
          <KeyButton keys="Shift Enter" onClick={(event) => picker.pick([], event)}>
            None applies
          </KeyButton>
        </div>
      )}
    </div>
  );
}
