#!/usr/bin/env bash
# Start a one-node Slurm, run a command, and stop it. Needs root, and Debian's slurm-wlm, munge and iproute2.
# usage: unshare --net --uts with_slurm.sh COMMAND...
set -euo pipefail

fail() {
    echo "$1" >&2
    exit 1
}
for program in slurmctld slurmd munged ip; do
    command -v "$program" >/dev/null || fail "$program is missing; install slurm-wlm, munge and iproute2"
done
[ -z "$(ip -o link show up)" ] || fail "run this under 'unshare --net --uts', which leaves only loopback"
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # getaddrinfo wants an IPv4 address besides 127.0.0.1
hostname localhost

state=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state/saved" "$state/spool"
export SLURM_CONF=$state/slurm.conf
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=mglex
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MinJobAge=3600
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=6
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

start() {
    "$@" >"$state/$1.log" 2>&1 &
    daemons+=($!)
}
wait_until() {
    until eval "$1"; do
        ((SECONDS < 120)) || fail "$(tail "$state"/*.log)"
        sleep 1
    done
}
mungekey --create --keyfile "$state/munge.key"
start munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed"
wait_until '[ -S "$state/munge.socket" ]'
start slurmctld -D
start slurmd -D
wait_until '[ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]'
echo "Slurm is up after $SECONDS s"
"$@"
