import { bulleted, Fault, type Notice } from "../../engine/fault.ts";
import type { Claim } from "../../engine/platform.ts";

const at = ["grants"];

export function contradiction(claim: Claim, other: Claim, disputed: readonly string[]): Fault {
  return new Fault(
    "Two blocks contradict each other",
    `This block declares ${claim.subject}, and another declares ${other.subject}. One of them owns, and would ` +
      `revoke, what the other grants:${bulleted(disputed)}\nMerge them, or set authoritative = false on both.`,
    { at },
  );
}

export function handledTwice({ subject }: Claim): Fault {
  return new Fault(
    "Two blocks create or destroy the same thing",
    `Both are about ${subject}, and Terraform would run them in either order. If a block was renamed or its ` +
      "index has shifted, add a moved block. Otherwise keep one of them, or apply in two steps.",
    { at: ["subject"] },
  );
}

export function disordered(harm: string): Fault {
  return new Fault(
    "One block must be applied before another",
    `${harm}\nTerraform would run the two in either order. Apply the new access first, and remove the old in a ` +
      "second run, or make both changes in one block.",
    { at },
  );
}

export function sweptAway(facts: readonly string[]): Fault {
  return new Fault(
    "Another block takes away what this one depends on",
    `The server would remove these along with it:${bulleted(facts)}\nChange both blocks together.`,
    { at },
  );
}

export function mayLapse(facts: readonly string[]): Notice {
  return {
    summary: "Access may lapse for a moment",
    detail:
      `One block gives up what another declares:${bulleted(facts)}\nIt is in place when the apply ends, but ` +
      "Terraform may revoke it first. If a block was renamed or its index has shifted, add a moved block.",
    at,
  };
}

export function replacedBlindly(facts: readonly string[]): Notice {
  return {
    summary: "Access may lapse for a moment",
    detail:
      `This block's arguments are not known yet, and another block declares some of its grants:${bulleted(facts)}\n` +
      "To keep those it is replaced, and so its other grants are revoked and granted again.",
    at,
  };
}

export function stillDeclared(claim: Claim, facts: readonly string[]): Fault {
  return new Fault(
    "This change would take away access that is still declared",
    `Changing ${claim.subject} would remove what another block declares:${bulleted(facts)}`,
    { kind: "still-declared", at },
  );
}

export function unlistedRemovals(facts: readonly string[], done: boolean): Notice {
  return {
    summary: done ? "Undeclared access was revoked" : "Undeclared access will be revoked",
    detail: `Terraform's plan does not list these:${bulleted(facts)}`,
    at,
  };
}

export function unreadYet(reason: string): Notice {
  return {
    summary: "The target cannot be read yet",
    detail: `${reason}\nThe apply will read it, check this change and name any access that it revokes.`,
    at: ["subject"],
  };
}
