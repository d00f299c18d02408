import type { ReactNode } from "react";
import { Link } from "react-router";
import { useAnswer } from "../../api/queries.js";
import { counted } from "../../widgets/words.js";

export function InboxLink(): ReactNode {
  const { items = [] } = useAnswer("getInbox").data ?? {};
  return (
    items.length > 0 && (
      <Link to="/inbox" className="waits">
        {counted(items.length, "decision waits", "decisions wait")} in the inbox
      </Link>
    )
  );
}
