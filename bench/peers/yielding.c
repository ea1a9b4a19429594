/* A shaken chain of bilinear springs with a free end, by leapfrog.
 * yielding BODIES STEPS [CASES] takes the cases in turn, at amplitudes that rise to the full one.
 * With LOSSES it has no friction, and prints the energy that yielding has dissipated, in place of a displacement. */
#include "common.h"

static const double h = 0.005, k = 1800, strength = 12, hardening = 0.05;
#ifdef LOSSES
static const double friction = 0;
#else
static const double friction = 0.5;
#endif

static double *u, *v, *tension, *plastic, *slip;

static void stretch(long bodies) {
#pragma omp simd
    for (long n = 1; n <= bodies; n++) {
        double d = u[n] - u[n - 1], trial = d - plastic[n], limit = strength / k;
        double elastic = trial < limit ? trial : limit;
        elastic = elastic > -limit ? elastic : -limit;
        plastic[n] = d - elastic;
        tension[n] = hardening * k * d + (1 - hardening) * k * elastic;
#ifdef LOSSES
        slip[n] += fabs(trial - elastic);
#endif
    }
}

static void kick_and_drift(long bodies, double kick, double ground) {
#pragma omp simd
    for (long n = 1; n <= bodies; n++) {
        double mean = (v[n] + kick * (tension[n + 1] - tension[n] - ground)) * (1 / (1 + friction * h / 2));
        u[n] += h * mean;
        v[n] = (1 - friction * h / 2) * mean;
    }
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    long bodies = atol(arguments[1]), steps = atol(arguments[2]), cases = count > 3 ? atol(arguments[3]) : 1;
    double *record = array(steps);
    u = array(bodies);
    v = array(bodies);
    tension = array(bodies);
    plastic = array(bodies);
    slip = array(bodies);
    double began = omp_get_wtime();
    for (long step = 0; step < steps; step++) record[step] = 3 * sin(3 * h * step);
    for (long number = 1; number <= cases; number++) {
        for (long n = 1; n <= bodies; n++) u[n] = v[n] = tension[n] = plastic[n] = 0;
        for (long step = 0; step < steps; step++) {
            kick_and_drift(bodies, step ? h : h / 2, record[step] * ((double)number / cases));
            stretch(bodies);
        }
    }
    double seconds = omp_get_wtime() - began, result = u[PROBE];
#ifdef LOSSES
    result = 0;
    for (long n = 1; n <= bodies; n++) result += (1 - hardening) * strength * slip[n];
#endif
    printf("%.12g %.17g\n", seconds / steps, result);
}
