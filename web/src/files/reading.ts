// Find the settings with which a file can be read, so that a person only has to say what cannot be guessed.

import type { Preview } from "../api/uploads";
import { AUTOMATIC, asFields, type Choice, columnKeys, type FileSettings, withoutMissingColumns } from "./fileSettings";

export interface Reading {
  settings: FileSettings;
  preview: Preview;
}

type Previewer = (settings: FileSettings) => Promise<Preview>;

/** What the person has `chosen` wins over what is `usual` for the pool, and that wins over a guess. */
export async function findReading(preview: Previewer, chosen: Choice, usual: Choice): Promise<Reading> {
  async function tryWith(choice: Choice, earlier?: Reading): Promise<Reading> {
    const settings = { ...AUTOMATIC, ...choice };
    const isSame = earlier && JSON.stringify(asFields(earlier.settings)) === JSON.stringify(asFields(settings));
    return { settings, preview: isSame ? earlier.preview : await preview(settings) };
  }

  let reading = await tryWith(chosen);
  let stillChosen = chosen;
  if (reading.preview.error) {
    // The columns may have been chosen for another file, or another sheet.
    stillChosen = withoutMissingColumns(chosen, reading.preview.columns);
    reading = await tryWith(stillChosen, reading);
  }

  const { guess, columns, error } = reading.preview;
  const names = guess?.columns ?? columns;
  const filled = { ...withoutMissingColumns(usual, names), ...stillChosen, ...withoutMissingColumns(chosen, names) };
  const completed = await tryWith(guess ? withGuess(filled, guess) : filled, reading);
  return completed.preview.error && !error ? reading : completed;
}

function withGuess(choice: Choice, guess: NonNullable<Preview["guess"]>): Choice {
  const names = guess.columns;
  const [text_column = "", joinedColumn = ""] = guess.text_columns.map((number) => columnKeys(names)[number - 1]);
  const columns = choice.text_column ? {} : { text_column, joinedColumn };
  return { ...withoutMissingColumns(choice, names), ...columns, ...(guess.first_row_is_data && { header: "false" }) };
}
