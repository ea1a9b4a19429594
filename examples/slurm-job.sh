#!/bin/bash
# A run on every task of a Slurm job. When time runs out it saves itself, and goes on once requeued.
#
#   sbatch examples/slurm-job.sh model.toml [more options of bs-client run]
#
#SBATCH --ntasks=2
#SBATCH --time=1:00:00
#SBATCH --requeue
# Without this, Slurm ends the whole job when one of its nodes fails.
#SBATCH --no-kill
#SBATCH --open-mode=append
# The warning comes two minutes before the limit, while the workers are still there to be saved.
#SBATCH --signal=B:USR1@120

model=$1
shift
options=(--out "${model%.*}.csv" --checkpoint "${model%.*}.ckpt")
[ -e "${model%.*}.ckpt" ] && options+=(--resume "${model%.*}.ckpt")

bs-client run "$model" --launch slurm "${options[@]}" "$@" &
client=$!
# SIGTERM makes the client write its checkpoint. Only the warning requeues, so that scancel still cancels.
save() { kill -TERM $client; wait $client; }
trap 'save; [ $? = 130 ] && scontrol requeue "$SLURM_JOB_ID"; exit' USR1
trap 'save; exit' TERM
wait $client
