import { useState } from "preact/hooks";
import { endMembership, invite, listMembers } from "../../api/members";
import { getAgreement, releaseBatches } from "../../api/pools";
import type { Member, Pool, Schemas } from "../../api/types";
import { Button } from "../../components/actions";
import { Confirm } from "../../components/Dialog";
import { Card } from "../../components/figures";
import { LoadStatus } from "../../components/notices";
import { myName } from "../../state/me";
import { showNote } from "../../state/toasts";
import { useLoad } from "../../state/useLoad";
import { InvitationLink } from "./InvitationLink";
import { InviteForm } from "./InviteForm";
import { type Person, peopleOf, summaryOf } from "./people";

export function Team({ pool }: { pool: Pool }) {
  const members = useLoad(() => listMembers(pool.id), [pool.revision]);
  const agreement = useLoad(() => getAgreement(pool.id), [pool.revision]);
  // The service shows a link once, so it is kept for as long as this screen is open.
  const [links, setLinks] = useState<Record<string, string>>({});
  const people = peopleOf(myName(), members.value ?? [], agreement.value?.annotators ?? []);

  async function add(wanted: Schemas["NewMember"]) {
    const { id, link } = await invite(pool.id, wanted).finally(members.reload);
    setLinks((earlier) => ({ ...earlier, [id]: link }));
  }

  const end = (member: Member) => endMembership(pool.id, member.id).finally(members.reload);

  async function renew(member: Member) {
    await endMembership(pool.id, member.id);
    await add({ name: member.name, role: member.role });
  }

  return (
    <>
      <InviteForm add={add} />
      <Card title="People">
        <LoadStatus of={members} />
        <ul class="rows people">
          {people.map((person) => {
            const link = person.member && links[person.member.id];
            return (
              <li key={person.name} class="stack">
                <PersonRow poolId={pool.id} person={person} end={end} renew={renew} />
                {link && <InvitationLink name={person.name} link={link} />}
              </li>
            );
          })}
        </ul>
      </Card>
    </>
  );
}

interface RowProps {
  poolId: string;
  person: Person;
  end: (member: Member) => Promise<unknown>;
  renew: (member: Member) => Promise<unknown>;
}

function PersonRow({ poolId, person, end, renew }: RowProps) {
  const [question, setQuestion] = useState<"end" | "renew" | null>(null);
  const close = () => setQuestion(null);
  const { name, member } = person;

  async function freeTexts() {
    await releaseBatches(poolId, { annotator: name });
    showNote(`Any texts that ${name} held can now go to others.`);
  }

  return (
    <div class="row spread">
      <div>
        <strong dir="auto">{name}</strong>
        <p class="soft">{summaryOf(person)}</p>
      </div>
      <div class="row">
        <Button look="quiet" action={freeTexts}>
          Free {person.isMe ? "your" : "their"} texts
        </Button>
        {member && <Button action={() => setQuestion("renew")}>New link</Button>}
        {member && <Button action={() => setQuestion("end")}>End link</Button>}
      </div>
      {member && question === "end" && (
        <Confirm title={`End the link of ${name}?`} confirmLabel="End it" action={() => end(member)} onClose={close}>
          They can no longer open this pool. Their answers stay, and the texts that they hold go to others.
        </Confirm>
      )}
      {member && question === "renew" && (
        <Confirm
          title={`A new link for ${name}?`}
          confirmLabel="Replace it"
          action={() => renew(member)}
          onClose={close}
        >
          The old link stops working at once. Their answers stay theirs.
        </Confirm>
      )}
    </div>
  );
}
