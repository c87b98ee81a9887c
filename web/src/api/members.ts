import { answerOf, api } from "./client";

export const getMe = () => answerOf(api.GET("/v1/me"));
