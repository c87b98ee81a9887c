import { useState } from "preact/hooks";
import { getItems } from "../../api/items";
import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { Tick } from "../../components/fields";
import { classChanges, hasEnoughClasses } from "../../labeling/classLines";
import { findClass } from "../../labeling/matching";
import { changePool } from "../../state/pool";
import { goTo } from "../../state/route";
import { showNote } from "../../state/toasts";
import { useUnsavedWork } from "../../state/unsavedWork";
import { useLoad } from "../../state/useLoad";
import { counted, listed, shortened } from "../../wording/format";
import { classesOfTopics, proposedNames, type Topic } from "./topicClasses";

const SHOWN_EXAMPLES = 2;
const SHOWN_CHARACTERS = 140;
const THE_REST = "other";

interface Row {
  topic: Topic;
  name: string;
  isTicked: boolean;
}

function untouchedRows(topics: Topic[]): Row[] {
  const names = proposedNames(topics);
  return topics.map((topic, index) => ({ topic, name: names[index] ?? "", isTicked: false }));
}

export function TopicForm({ pool, topics }: { pool: Pool; topics: Topic[] }) {
  const [rows, setRows] = useState(() => untouchedRows(topics));
  const [wantsRest, setWantsRest] = useState(true);
  const exampleIds = topics.flatMap((topic) => topic.examples.slice(0, SHOWN_EXAMPLES));
  const examples = useLoad(() => getItems(pool.id, exampleIds), []).value ?? [];
  const ticked = rows.filter((row) => row.isTicked);
  const isAllTicked = ticked.length === rows.length;
  useUnsavedWork(ticked.length > 0);

  const chosen = classesOfTopics(ticked.map(({ name, topic }) => ({ name, words: topic.words })));
  const fresh = chosen.filter(({ name }) => !findClass(pool.classes, name));
  const names = [...pool.classes, ...fresh.map(({ name }) => name)];
  // The texts of the topics that are left need an answer too.
  const offersRest = !hasEnoughClasses(pool) && !pool.multi_label && !findClass(names, THE_REST) && fresh.length > 0;
  const classes = offersRest && wantsRest ? [...fresh, { name: THE_REST, description: "" }] : fresh;

  async function add() {
    if (classes.length === 0) return showNote("Tick a topic first, with a name that is no class yet.");
    await changePool(pool.id, classChanges(pool, classes));
    goTo(pool.id, "label");
  }

  const change = (row: Row, changes: Partial<Row>) =>
    setRows((all) => all.map((each) => (each.topic === row.topic ? { ...each, ...changes } : each)));

  return (
    <>
      <Tick
        label={`All ${counted(rows.length, "topic")}`}
        value={isAllTicked}
        onChange={(isTicked) => setRows(rows.map((row) => ({ ...row, isTicked })))}
      />
      <ul class="topics">
        {rows.map((row) => (
          <TopicCard
            key={row.topic.topic}
            row={row}
            examples={examples.filter(({ id }) => row.topic.examples.includes(id)).map(({ text }) => text)}
            onChange={(changes) => change(row, changes)}
          />
        ))}
      </ul>
      <div class="row topic-actions">
        <Button look="primary" action={add}>
          {classes.length > 0 ? `Add ${counted(classes.length, "class", "classes")}` : "Add classes"} and label
        </Button>
        {offersRest && <Tick label={`With “${THE_REST}” for the rest`} value={wantsRest} onChange={setWantsRest} />}
      </div>
    </>
  );
}

interface CardProps {
  row: Row;
  examples: string[];
  onChange: (changes: Partial<Row>) => void;
}

function TopicCard({ row: { topic, name, isTicked }, examples, onChange }: CardProps) {
  const number = topic.topic + 1;
  const classes = Object.keys(topic.classes);
  return (
    <li class={isTicked ? "ticked" : undefined}>
      <div class="topic-name">
        <label class="tick">
          <input
            type="checkbox"
            aria-label={`Make a class of topic ${number}`}
            checked={isTicked}
            onChange={() => onChange({ isTicked: !isTicked })}
          />
        </label>
        <input
          type="text"
          dir="auto"
          aria-label={`Name of topic ${number}`}
          value={name}
          onInput={(event) => onChange({ name: event.currentTarget.value, isTicked: true })}
        />
      </div>
      <p>
        <strong>{counted(topic.size, "text")}</strong> <bdi>{topic.words.join(", ")}</bdi>
      </p>
      {examples.map((text, index) => (
        <p key={index} class="soft example" dir="auto">
          {shortened(text, SHOWN_CHARACTERS)}
        </p>
      ))}
      {classes.length > 0 && <p class="soft">Labeled so far as {listed(classes, 3)}</p>}
    </li>
  );
}
