import type { ReactNode } from "react";
import { DialogAction } from "../widgets/action.js";

const POLL_MS = 400;
const MOST_POLLS = 150;

const EFFECTS = {
  correction: "Its rule goes too, unless another correction asks for it.",
  rule: "Its corrections go too, and the lines and checks that Darwin wrote for it.",
  proposal: "Its quotes go too, also from the stored chats.",
};

export function Forget({ id, what, text }: { id: string; what: keyof typeof EFFECTS; text: string }): ReactNode {
  return (
    <DialogAction
      needs="forget"
      label="Forget"
      look="small"
      title={`Forget this ${what}?`}
      isDangerous
      work={async (call) => {
        let result = await call("forget", { body: { id } });
        for (let polls = 0; !result.done && result.waitsFor === null && polls < MOST_POLLS; polls++) {
          await new Promise((resolve) => setTimeout(resolve, POLL_MS));
          result = await call("getForgotten", { params: { id: result.id } });
        }
        if (!result.done) return "It is being forgotten, in the background.";
        const { stillIn } = result;
        return `It is forgotten.${stillIn.length > 0 ? ` A person wrote the same in ${stillIn.join(", ")}, which stays.` : ""}`;
      }}
    >
      <p className="written">{text}</p>
      <p>
        Its words leave the logs, the reports and every backup, and this can't be undone. {EFFECTS[what]} What was
        committed stays in git's history.
      </p>
    </DialogAction>
  );
}
