#!/bin/sh
# Stands in for `java` where launcher-hook.c cannot be built. Surefire starts it by its path, and others from the PATH.
ours=${DEBUGMCP_JAVA_SOCKET%/*}/debugmcp-java
rest=
IFS=:
set -f
for folder in $PATH; do
  case $folder in */debugmcp-java/*) ;; *) rest=${rest:+$rest:}$folder ;; esac
done
java=$(PATH=$rest command -v java)
case $0 in */debugmcp-java/surefire/*) [ -z "$JAVA_HOME" ] || java=$JAVA_HOME/bin/java ;; esac
agent=
[ -z "$DEBUGMCP_JAVA_SOCKET" ] ||
  agent=$(NODE_OPTIONS= "$ours/node" "$ours/ask.mjs" $$ "$java" "$@" </dev/null 2>/dev/null)
IFS='
'
exec "$java" $agent "$@"
