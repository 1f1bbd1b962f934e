#ifndef UNITY_STANDARD_CONFIG_INCLUDED
#define UNITY_STANDARD_CONFIG_INCLUDED

#define UNITY_BRDF_GGX 1
#define UNITY_CONSERVE_ENERGY 1
#define UNITY_CONSERVE_ENERGY_MONOCHROME 1

// The mip level of the environment that is read at full roughness.
#ifndef UNITY_SPECCUBE_LOD_STEPS
#define UNITY_SPECCUBE_LOD_STEPS 6
#endif

#endif
