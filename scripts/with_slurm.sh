#!/usr/bin/env bash
# Run a command beside a real three-node Slurm that lives only as long as the command does.
#
#     sudo scripts/with_slurm.sh .venv/bin/goldtrace run --arms bm25,dense --profile slurm
#
# Slurm and the command get private process, mount and network namespaces. So they touch no other Slurm,
# and like many compute nodes they have no network: fetch clones and models first, with --dry-run.
# Each of node1 to node3 has such namespaces of its own, and a link of its name to the controller's bridge.
# The nodes share the disk. The command can cut one off and end all its processes, as a power cut would:
#
#     ip link set node2 down && kill -9 "$(cat "$WITH_SLURM_STATE/node2.pid")"
set -euo pipefail

fail() {
    echo "with_slurm.sh: $1" >&2
    exit 2
}

[ $# -gt 0 ] || fail "give the command to run"
[ "$(id -u)" = 0 ] || fail "Slurm's daemons need root; use sudo"
PATH="$PATH:/usr/sbin:/sbin"
for program in unshare nsenter ip munged mariadbd slurmdbd slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null ||
        fail "$program is missing; on Debian, install slurm-wlm slurmdbd munge mariadb-server iproute2"
done

if [ $$ != 1 ] || [ -z "${WITH_SLURM_STATE:-}" ]; then
    state=$(mktemp -d)
    trap 'rm -rf "$state"' EXIT
    # When the first process of a process namespace ends, the kernel ends all the others.
    WITH_SLURM_STATE=$state unshare --net --mount --uts --pid --mount-proc --kill-child "$BASH" "$0" "$@"
    exit
fi
state=$WITH_SLURM_STATE

wait_for() {
    for _ in $(seq 600); do
        "${@:2}" >/dev/null 2>&1 && return
        sleep 0.2
    done
    tail -n 20 "$state"/*.log >&2
    fail "$1 did not start"
}

nodes=(1 2 3)
subnet=10.0.0
hostname controller
ip link set lo up
ip link add name cluster type bridge
ip address add $subnet.254/24 dev cluster
ip link set cluster up
{
    echo "127.0.0.1 localhost"
    echo "$subnet.254 controller"
    for n in "${nodes[@]}"; do echo "$subnet.$n node$n"; done
} >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts
mkdir "$state/etc" "$state/controller"
# SLURM_CONF does not reach srun inside a job, so the config must be in its usual place.
mount --bind "$state/etc" /etc/slurm

# Nodes claim more than a small machine has, so that jobs can ask for what they would on a cluster, and LLN
# spreads jobs over them. As on some clusters, a lost node's job is requeued only if it asked for that.
# SlurmdTimeout and cred_expire shorten the wait for it, from their defaults of 300 and 120 seconds.
cat >/etc/slurm/slurm.conf <<EOF
ClusterName=goldtrace
SlurmctldHost=controller
SlurmUser=root
AuthInfo=socket=$state/munge.socket,cred_expire=10
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/%n/slurmd.pid
SlurmdTimeout=15
JobRequeue=0
SchedulerParameters=sched_interval=2,batch_sched_delay=0
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=controller
AccountingStoragePass=$state/munge.socket
NodeName=node[1-${#nodes[@]}] CPUs=8 RealMemory=32000
PartitionName=all Nodes=ALL Default=YES LLN=YES
EOF
install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<EOF
DbdHost=controller
SlurmUser=root
AuthInfo=socket=$state/munge.socket
PidFile=$state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
EOF

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" >"$state/munge.log" 2>&1 &
database=(--no-defaults --user=root --datadir="$state/database" --innodb-log-file-size=8M)
mariadb-install-db "${database[@]}" --auth-root-authentication-method=normal >"$state/database.log" 2>&1
mariadbd "${database[@]}" --socket="$state/database.socket" >>"$state/database.log" 2>&1 &
wait_for MariaDB mariadb-admin --no-defaults --socket="$state/database.socket" ping
slurmdbd -D >"$state/slurmdbd.log" 2>&1 &
wait_for slurmdbd sacctmgr list cluster
slurmctld -D >"$state/slurmctld.log" 2>&1 &

has_own_network() { [ "$(readlink "/proc/$1/ns/net")" != "$(readlink /proc/1/ns/net)" ]; }
start_node() {
    local name=node$1 pid
    mkdir "$state/$name"
    # The shell stays as the node's first process, to reap orphans.
    unshare --net --mount --uts --pid --mount-proc --kill-child "$BASH" -c \
        'hostname "$0"; until ip route | grep -q .; do sleep 0.1; done; slurmd -D; exit' "$name" \
        >"$state/$name.log" 2>&1 &
    pid=$!
    disown # or this shell would report the node's loss
    echo $pid >"$state/$name.pid"
    wait_for "$name" has_own_network $pid
    ip link add name "$name" type veth peer name eth0 netns $pid
    ip link set "$name" master cluster up
    nsenter --target $pid --net "$BASH" -ec \
        "ip link set lo up; ip link set eth0 up; ip address add $subnet.$1/24 dev eth0"
}
for n in "${nodes[@]}"; do start_node "$n"; done
nodes_are_idle() { [ "$(sinfo --noheader --format='%D %t')" = "${#nodes[@]} idle" ]; }
wait_for "the nodes" nodes_are_idle

# Not exec: as the first process, this shell has to stay and reap the daemons' orphans.
"$@"
exit $?
