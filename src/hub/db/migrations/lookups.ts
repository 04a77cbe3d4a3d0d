export const LOOKUPS = `
  drop index if exists retention_audit_turn;
  drop index audit_by_turn;
  create index audit_by_turn on audit (turn);
  create index audit_by_person on audit ("by", workspace);
  create index tasks_by_workspace on tasks (workspace, id)
`;
