// Use cases in which a person changes a skill, a check, a correction or a rule, with no copy of the files.

export {
  AssertionChange,
  addAssertion,
  addCase,
  CaseChange,
  changeAssertion,
  changeCase,
  NewAssertion,
  NewCase,
  removeAssertion,
  removeCase,
  Seen,
} from "./edit-checks.js";
export { CorrectionChange, editCorrection } from "./edit-correction.js";
export { addSkill, changeSkill, NewSkill, removeSkill, SkillChange } from "./edit-skill.js";
export { removeResearch } from "./remove-research.js";
export { Rewording, rewordRule } from "./reword-rule.js";
export type { Editor } from "./save-files.js";
