export const LOOKUPS = `
  drop index audit_by_turn;
  create index audit_by_turn on audit (turn);
  create index audit_by_person on audit ("by", workspace)
`;
