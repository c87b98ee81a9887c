import { useState } from "preact/hooks";
import { apiKey } from "../../api/client";
import type { Member, Schemas } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { Menu, NameField } from "../../components/fields";
import { Card } from "../../components/figures";
import { myName, OPERATORS_NAME } from "../../state/me";
import { isSameName, ROLE_NAMES } from "./people";

const ROLES = [
  ["annotator", ROLE_NAMES.annotator],
  ["reviewer", ROLE_NAMES.reviewer],
] as const;

export function InviteForm({ add }: { add: (wanted: Schemas["NewMember"]) => Promise<void> }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Member["role"]>("annotator");
  const isLeadsName = [myName(), OPERATORS_NAME].some((taken) => isSameName(name, taken));

  async function submit() {
    await add({ name: name.trim(), role });
    // The next name may be half typed already.
    setName((typed) => (typed === name ? "" : typed));
  }

  return (
    <Card title="Invite someone">
      <ActionForm isRow submitLabel="Make a link" isBlocked={isLeadsName} action={submit}>
        <NameField label="Name" value={name} onChange={setName} />
        <Menu label="Role" value={role} onChange={setRole} choices={ROLES} />
      </ActionForm>
      {isLeadsName && (
        <p class="notice error" role="alert">
          A lead’s answers are saved under that name, so two people would count as one. Choose another.
        </p>
      )}
      <p class="soft">
        Whoever opens the link labels this pool under that name, with no account. An annotator sees only their own
        texts. A reviewer also sees all texts and answers, and settles disputes.
      </p>
      {!apiKey.value && (
        <p class="soft">
          This service has no API key, so anyone who can reach it may do everything, with or without a link.
        </p>
      )}
    </Card>
  );
}
