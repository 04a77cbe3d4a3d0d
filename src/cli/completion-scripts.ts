// Each asks `gangway completion offer`, so a saved script stays right after an update. The answer's first line is
// "words", "files" or "folders"; each further one is a word, a tab, and what the word does.

const bash = `_gangway() {
  local words=() word kind i
  # Bash splits --flag=value and a:b into three words.
  for ((i = 1; i <= COMP_CWORD; i++)); do
    word=\${COMP_WORDS[i]}
    if [[ $word == : || ($i -gt 1 && \${COMP_WORDS[i-1]} == :) ]]; then words[\${#words[@]}-1]+=$word
    elif [[ $word != = ]]; then words+=("$word")
    elif ((i == COMP_CWORD)); then words+=('')
    fi
  done
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word _; do COMPREPLY+=("$word"); done
  } < <(gangway completion offer -- "\${words[@]}" 2>/dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -F _gangway gangway
`;

const zsh = `#compdef gangway
_gangway() {
  local -a lines offers
  lines=("\${(@f)$(gangway completion offer -- "\${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      offers=("\${(@)\${(@)\${(@)lines[2,-1]//:/\\\\:}%$'\\t'}/$'\\t'/:}")
      _describe gangway offers
      ;;
  esac
}
if [[ $funcstack[1] == _gangway ]]; then
  _gangway "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
  compdef _gangway gangway
fi
`;

const fish = `function __gangway_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l lines (gangway completion offer -- $words[2..] "$typed" 2>/dev/null)
    switch "$lines[1]"
        case files
            __fish_complete_path "$typed"
        case folders
            __fish_complete_directories "$typed"
        case words
            string join \\n -- $lines[2..]
    end
end
complete -c gangway -e
complete -c gangway -f -a '(__gangway_offers)'
`;

export const COMPLETION_SCRIPTS = { bash, zsh, fish };
